select sum(cents) from orders where day = '{{ ds }}'

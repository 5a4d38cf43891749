select '{{ ds }}' as day, {{ params.limit }} as top
{% include 'templates/tail.sql' %}

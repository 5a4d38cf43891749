"""A mapped fan-out with a pod for each line, a reduce, and a branch on the total."""

from airflow.sdk import dag, task


@dag
def word_count(text="one pod for each line\nthen a sum\nand a choice", limit=10):
    @task
    def split(text):
        return text.splitlines()

    @task
    def count(line):
        return len(line.split())

    @task
    def total(counts):
        return sum(counts)

    @task.branch
    def judge(words, limit):
        return "too_long" if words > limit else "fits"

    @task
    def verdict(text):
        return text

    words = total(count.expand(line=split(text)))
    judge(words, limit) >> [
        verdict.override(task_id="too_long")(f"{words} words is too many"),
        verdict.override(task_id="fits")(f"{words} words will do"),
    ]


word_count()

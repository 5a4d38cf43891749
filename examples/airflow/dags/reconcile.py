"""Two downloads side by side, then a reconciliation.

Both sources are CSV with the columns id and amount. The defaults are data: URLs, so the example needs no server.
The tasks hand files on through /tmp, so `kubedag deploy` gives each run a workspace there.
"""

import csv
import urllib.request
from pathlib import Path

from airflow.sdk import dag, task

FOLDER = "/tmp/reconcile"


@dag(
    params={
        "ledger_url": "data:text/csv,id,amount%0A1,20%0A2,35%0A3,8",
        "bank_url": "data:text/csv,id,amount%0A1,20%0A2,53%0A4,12",
    }
)
def reconcile():
    @task
    def download_ledger(params=None):
        Path(FOLDER).mkdir(exist_ok=True)
        urllib.request.urlretrieve(params["ledger_url"], f"{FOLDER}/ledger.csv")
        return f"{FOLDER}/ledger.csv"

    @task.bash(env={"URL": "{{ params.bank_url }}", "TARGET": f"{FOLDER}/bank.csv"}, append_env=True)
    def download_bank():
        fetch = "import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])"
        return f'mkdir -p {FOLDER} && python3 -c "{fetch}" "$URL" "$TARGET" && echo "$TARGET"'

    @task
    def compare(*files):
        ledger, bank = (
            {row["id"]: row["amount"] for row in csv.DictReader(Path(file).read_text().splitlines())} for file in files
        )
        return {
            "only_in_ledger": sorted(ledger.keys() - bank.keys()),
            "only_in_bank": sorted(bank.keys() - ledger.keys()),
            "different": sorted(key for key in ledger.keys() & bank.keys() if ledger[key] != bank[key]),
        }

    compare(download_ledger(), download_bank())


reconcile()

"""Rewrite connections.json with what real Airflow makes of each text. Run it with a Python that has Airflow 3."""

import json
from pathlib import Path

from airflow.sdk import Connection

file = Path(__file__).with_name("connections.json")
cases = {}
for text in json.loads(file.read_text()):
    found = Connection.from_json(text, "c") if text.startswith("{") else Connection.from_uri(text, "c")
    cases[text] = {"fields": found.to_dict(), "uri": found.get_uri()}
file.write_text(
    "{\n" + ",\n".join(f" {json.dumps(text)}: {json.dumps(each)}" for text, each in cases.items()) + "\n}\n"
)

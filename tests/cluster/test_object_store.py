"""Large XComs and whole logs in a local S3 server."""

import re

from tests.cluster.servers import Servers

CODE = """
import hashlib, os, urllib.request
from kubedag_runner import object_store

def produce(ti):
    urllib.request.urlopen(urllib.request.Request(os.environ["AWS_ENDPOINT_URL"] + "/large", method="PUT"))
    print("line\\n" * 100_000, end="")
    value = os.urandom(6_000_000).hex()
    ti.xcom_push("value", value)
    return hashlib.sha256(value.encode()).hexdigest()

def consume(ti):
    return hashlib.sha256(ti.xcom_pull("produce", key="value").encode()).hexdigest() == ti.xcom_pull("produce")

def lines(params):
    return object_store.get(params["url"]).count(b"line\\n")
"""


def test_what_exceeds_the_cluster_goes_to_the_store(space):
    env = {
        "KUBEDAG_OBJECT_STORE": "s3://large/kubedag",
        "AWS_ENDPOINT_URL": f"http://{Servers(space).ip}:5000",
        "AWS_ALLOW_HTTP": True,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": True,
    }
    tasks = [
        {"id": "produce", "python": {"callable": "large:produce"}},
        {"id": "consume", "dependsOn": ["produce"], "python": {"callable": "large:consume"}},
    ]
    space.dag("d", tasks, files={"large.py": CODE}, env=env)
    space.dag("reader", [{"id": "lines", "python": {"callable": "large:lines"}}], files={"large.py": CODE}, env=env)
    run = space.run("d")
    assert run["tasks"]["consume"]["xcom"] == {"return_value": True}
    url = re.search(r"the whole log is at (\S+)\]", space.log(run["name"], "produce"))[1]
    assert space.run("reader", conf={"url": url})["tasks"]["lines"]["xcom"] == {"return_value": 100_000}

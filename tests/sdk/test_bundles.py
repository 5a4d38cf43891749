"""What travels with a DAG, and how."""

import base64
import io
import json
import os
import random
import shutil
import tarfile
import zlib

import pytest

from kubedag import bundle
from kubedag_core import limits
from kubedag_core.model import Invalid


def contents(compiled):
    with tarfile.open(fileobj=io.BytesIO(compiled.bundle)) as tar:
        return tar.getnames()


def test_code_and_data_travel_and_secrets_stay(project):
    key = '{"private_key": "-----BEGIN PRIVATE KEY-----"}'
    project.dag("""
        def later(): import shared.text; open('/opt/airflow/seeds/a.csv'); print('private', 'https://x/private/')
        d = DAG('d')
    """)
    project.write(
        dict.fromkeys(("dags/sql/q.sql", "plugins/p.py", "include/i.csv", "shared/text.py", "seeds/a.csv"), "")
    )
    project.write(
        dict.fromkeys(("dags/.env", "dags/.git/HEAD", "dags/tls.pem", "dags/prod.env", "logs/x", "private/x"), "")
    )
    project.write({"dags/account.json": key, "dags/big/raw.bin": "", "dags/kubedag.yaml": "exclude: [big/]"})
    (project.home.parent / "outside").write_text("")
    (project.home / "dags/link.txt").symlink_to(project.home.parent / "outside")
    (project.home / "dags/loop").symlink_to(project.home / "dags")
    compiled = project.compile()
    expected = ["dags/d.py", "dags/sql/q.sql", "include/i.csv", "plugins/p.py", "seeds/a.csv", "shared/text.py"]
    assert contents(compiled) == expected
    assert all(name in "".join(compiled.notes) for name in ("account.json", "tls.pem", "link.txt"))


def test_a_lone_file_takes_only_what_it_mentions(project):
    project.dag("import tool\nd = DAG('d'); BashOperator(task_id='t', bash_command='run.sh', dag=d)", "lone.py")
    project.write({"tool.py": "import deeper", "deeper.py": "", "run.sh": "", "diary.txt": "", "other.py": ""})
    assert contents(project.compile("lone.py")) == ["dags/deeper.py", "dags/lone.py", "dags/run.sh", "dags/tool.py"]


def test_output_depends_on_content_alone(project, tmp_path):
    project.plain("dags/a.py").dag("d = DAG('d', start_date=datetime.now() - timedelta(hours=1), tags={'x', 'y'})")
    first = project.compile()
    copy = shutil.copytree(project.home, tmp_path / "elsewhere")
    os.utime(copy / "dags/a.py", (0, 0))
    second = project.compile(copy)
    assert (first.dags, first.config_maps) == (second.dags, second.config_maps)
    assert project.compile("dags/a.py").config_maps == first.config_maps


def test_a_large_bundle_is_cut_into_parts_that_kubectl_can_apply(project, tmp_path):
    data = random.Random(0).randbytes(limits.MIB + 1)
    project.plain("dags/a.py").write({"dags/data.bin": data, "dags/run.sh": ""})
    (project.home / "dags/run.sh").chmod(0o755)
    compiled = project.compile()
    source = compiled.dags[0]["spec"]["source"]
    assert source["parts"] == len(compiled.config_maps) > 1
    assert all(len(json.dumps(part)) < 256 * limits.KIB for part in compiled.config_maps)
    joined = b"".join(base64.b64decode(part["binaryData"]["bundle"]) for part in compiled.config_maps)
    bundle.unpack(joined, source["bundle"], tmp_path / "pod")
    assert (tmp_path / "pod/dags/data.bin").read_bytes() == data
    assert os.access(tmp_path / "pod/dags/run.sh", os.X_OK)


def test_too_much_names_the_largest_file(project, monkeypatch):
    monkeypatch.setattr(limits, "BUNDLE_BYTES", 1000)
    project.plain("dags/a.py").write({"dags/data.bin": random.Random(0).randbytes(5000)})
    with pytest.raises(Invalid, match=r"largest files are dags/data\.bin"):
        project.compile()


@pytest.mark.parametrize(("name", "kind"), [("../out", tarfile.REGTYPE), ("link", tarfile.SYMTYPE)])
def test_unpacking_stays_in_its_folder(tmp_path, name, kind):
    archive, member = io.BytesIO(), tarfile.TarInfo(name)
    member.type = kind
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(member)
    data = zlib.compress(archive.getvalue(), wbits=31)
    with pytest.raises(Invalid, match="not a plain file"):
        bundle.unpack(data, bundle.digest_of(data), tmp_path / "home")
    with pytest.raises(Invalid, match="does not match"):
        bundle.unpack(data, "f" * 20, tmp_path / "home")
    assert not list(tmp_path.iterdir())

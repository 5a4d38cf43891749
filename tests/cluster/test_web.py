"""The web page in Chromium, against the cluster."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kubedag_core import names
from tests.browser import chromium, serving
from tests.cluster.namespace import Namespace, eventually
from tests.cluster.test_actions import FAILS, HANGS, PASSES, task
from tests.cluster.test_commands import GATE, GATED

ROOT = Path(__file__).parents[2]
PATIENCE = 90_000
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def link():
    with serving() as (printed, _):
        yield printed


@contextmanager
def visit(browser, address):
    """A page that may raise no error, open no alert and ask nothing of another site."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        page, trouble, site = context.new_page(), [], address.split("?")[0]
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Security Policy" in message.text and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(site) or trouble.append(request.url))
        page.goto(address)
        yield page
        assert not trouble


@pytest.fixture
def page(browser, link, space):
    with visit(browser, link) as opened:
        opened.go = lambda path: opened.goto(f"{link.split('?')[0]}#/{space.name}/{path}")
        expect(opened.get_by_role("heading", name="DAGs")).to_be_visible()
        yield opened


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def node(page, name, state):
    return page.get_by_role("link", name=f"{name}: {state}", exact=True)


def test_the_list_searches_pauses_and_shows_what_is_broken(page, space):
    space.dag(
        "sales", [task("a", {})], schedule="0 0 1 1 *", startDate="2999-01-01", tags=["finance"], description=MARKUP
    )
    space.dag("broken", [task("a", {})], schedule="61 * * * *")
    folder = {"apiVersion": names.API_VERSION, "kind": "DAGFolder", "metadata": {"name": "team"}}
    space.create("dagfolders", folder | {"spec": {"git": {"url": "not a url"}}})
    page.go("dags")
    row = page.get_by_role("row").filter(has_text="sales")
    expect(row).to_contain_text(MARKUP)
    expect(row).to_contain_text(re.compile(r"in [\d,]+ days"))
    expect(page.locator(".errors")).to_contain_text("'61 * * * *' is not a cron expression")
    expect(page.locator(".errors")).to_contain_text("team")

    space.run("sales")
    expect(row.locator(".square.success")).to_have_count(1)  # with no reload

    page.keyboard.press("/")
    page.keyboard.type("financ")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(row.get_by_role("switch")).not_to_be_checked()
    assert space.get("dags", "sales")["spec"]["suspend"] is True

    def ground():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = ground()
    page.emulate_media(color_scheme="dark")
    assert ground() != light
    press(page, "Switch between light and dark")
    assert ground() == light


def test_a_long_list_comes_in_pages_and_is_searched_whole(page, space):
    for n in range(51):  # broken, since the controller has least to do for those
        space.dag(f"dag-{n:02}", [task("a", {}, "absent")])
    page.go("dags")
    follow(page, "Next")
    expect(page.locator("td .name")).to_have_text(["dag-50"])
    page.get_by_label("Search DAGs").fill("g-07")
    expect(page.locator("td .name")).to_have_text(["dag-07"])


def test_a_run_is_triggered_watched_live_and_shared(page, space):
    space.dag("d", [task("a", GATED), task("b", {}, "a")], files={"gate.py": GATE})
    page.go("dags/d")
    press(page, "Trigger d")
    page.get_by_label("Logical date").fill("2024-05-06")
    page.get_by_label("Conf").fill("{oops")
    page.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    expect(page.get_by_role("dialog")).to_contain_text("the conf must be a JSON object")
    page.get_by_label("Conf").fill('{"n": 9007199254740993}')
    confirm(page, "Trigger")
    (run,) = space.runs("d")
    assert (run["spec"]["logicalDate"], run["spec"]["conf"]) == ("2024-05-06T00:00:00+00:00", {"n": 2**53 + 1})

    node(page, "b", "waiting").click()
    expect(page.get_by_role("complementary")).to_contain_text("waits for a")
    node(page, "a", "running").click()
    expect(page.get_by_role("log")).to_have_text("<b>before</b> the gate")
    space.cli("variables", "set", "go", "open sesame")
    expect(page.get_by_role("log")).to_contain_text("after the gate")
    expect(node(page, "b", "success")).to_be_visible()
    follow(page, "XComs")
    assert "token" not in page.url
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".values")).to_contain_text(MARKUP)
    expect(other.locator(".values")).to_contain_text(str(2**63 + 1))
    other.close()

    follow(page, "Arguments")
    expect(page.locator(".values")).to_contain_text("op_kwargs")
    follow(page, "Timeline")
    for phase in ("starting", "work"):
        expect(page.locator(f"a.lane .{phase}")).to_be_visible()
    follow(page, "Trends")
    page.get_by_label("Duration of").select_option("a")
    expect(page.locator(".chart .run-bar.success")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("complementary")).to_have_count(0)


def test_tasks_are_cleared_and_marked_and_a_run_is_cancelled(page, space):
    tasks = [
        task("load.part", PASSES, group="load", expand={"size": 3}),
        task("load.check", FAILS, "load.part", group="load"),
        task("publish", HANGS, "load.check", labels={"load.check": MARKUP}),
    ]
    space.dag("d", tasks)
    run = space.run("d")["name"]
    page.go("dags/d")
    expect(page.locator(".sheet svg")).to_contain_text(MARKUP)
    press(page, "▾ load")
    closed = page.locator("button.node.failed")
    expect(closed).to_contain_text("2 tasks")
    closed.click()

    node(page, "load.part", "success").click()
    node(page, "load.part[1]", "success").click()
    press(page, "Clear")
    expect(page.get_by_role("dialog")).to_contain_text("This changes 3 tasks")
    page.get_by_label("With every task after it").uncheck()
    expect(page.get_by_role("dialog")).to_contain_text("This changes 1 task.")
    confirm(page, "Clear")
    follow(page, "Attempts")
    expect(page.get_by_role("complementary").locator("tbody tr")).to_have_count(2)

    node(page, "load.check", "failed").click()
    expect(page.locator(".panel .why")).to_contain_text("absent")
    press(page, "Mark success")
    confirm(page, "Mark success")
    expect(node(page, "publish", "deferred")).to_be_visible()
    press(page, "Cancel run")
    confirm(page, "Cancel run")
    expect(page.get_by_role("region", name="Run")).to_contain_text("the run was cancelled")
    assert [each["try"] for each in space.show(run)["tasks"].values()] == [1, 2, 1, 1, 1]


def test_a_backfill_fills_the_grid_which_works_by_keyboard(page, space):
    space.dag("d", [task("a", {}), task("b", HANGS, "a")], schedule="@daily", suspend=True)
    page.go("dags/d?view=grid")
    press(page, "Backfill")
    page.get_by_label("From").fill("2024-01-01")
    page.get_by_label("To inclusive").fill("2024-01-03")
    expect(page.get_by_role("dialog")).to_contain_text("This makes 3 runs")
    assert not space.runs("d")
    confirm(page, "Backfill")
    expect(page.locator(".grid .square.success")).to_have_count(3)
    space.cli("mark", "d-20240101-000000", "b", "success")
    expect(page.get_by_role("progressbar", name="Backfill: 1 of 3 runs")).to_be_visible()
    page.locator(".grid .square").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("run=d-20240102-000000&task=b"))
    expect(page.get_by_role("heading", name="b", exact=True)).to_be_focused()


def test_the_code_is_the_file_that_the_run_is_pinned_to(page, space, tmp_path):
    source = "from airflow.sdk import DAG\nfrom airflow.providers.standard.operators.empty import EmptyOperator\n"
    source += "with DAG('shop'):\n    EmptyOperator(task_id='a')\n"
    for note in (MARKUP, "second version"):
        (tmp_path / "shop.py").write_text(f"# {note}\n{source}")
        space.cli("deploy", tmp_path / "shop.py")
        page.go(f"dags/shop?view=code&run={space.run('shop')['name']}")
        expect(page.locator(".token-comment")).to_have_text(f"# {note}")
    page.get_by_role("navigation", name="Runs").get_by_role("link").first.click()
    expect(page.locator(".token-comment")).to_have_text(f"# {MARKUP}")
    follow(page, "(manifest)")
    expect(page.locator(".code")).to_contain_text("bundle:")


def test_settings_can_be_set_but_no_secret_reaches_the_browser(page, space):
    space.cli("connections", "set", "db", "postgres://hunter2:hunter2@db.internal:5432/hunter2?key=hunter2")
    space.cli("connections", "set", "hook", json.dumps({"conn_type": "http", "host": "https://chat.internal/hunter2"}))
    page.go("connections")
    expect(page.get_by_role("row", name="db postgres db.internal 5432")).to_be_visible()
    page.go("variables")
    press(page, "Add")
    page.get_by_label("Key").fill(MARKUP)
    page.get_by_label("Value").fill("hunter2")
    confirm(page, "Add")
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    assert space.cli("variables", "get", MARKUP).stdout == "hunter2\n"
    ask = "url => fetch(url, {headers: {Authorization: `Bearer ${localStorage.token}`}}).then(reply => reply.text())"
    sent = "".join(page.evaluate(ask, f"api/{space.name}/{kind}") for kind in ("variables", "connections"))
    assert "chat.internal" in sent and "hunter2" not in sent
    press(page, f"Delete {MARKUP}")
    confirm(page, "Delete")
    expect(page.get_by_text("No variables in")).to_be_visible()

    page.go("assets")
    press(page, "Post")
    page.get_by_label("URI").fill("s3://shop/orders")
    confirm(page, "Post")
    expect(page.get_by_role("cell", name="s3://shop/orders")).to_be_visible()


@pytest.fixture
def in_cluster(space):
    """The chart's page, in the tests' own restricted namespace, and a viewer's token."""
    home, chart = Namespace("tests"), ["helm", "template", "page", ROOT / "charts/kubedag", "-n", "tests"]
    assert "component: ui" not in subprocess.check_output(chart, text=True)
    chosen = ["--set", f"ui.enabled=true,namespaces={{{space.name}}}", "--show-only", "templates/ui.yaml"]
    manifests = subprocess.check_output([*chart, *chosen], text=True)
    try:
        home.kubectl("apply", "--validate=false", "-f", "-", input=manifests)
        space.kubectl("create", "serviceaccount", "visitor")
        space.kubectl(
            "create", "rolebinding", "visitor", "--role=kubedag-viewer", f"--serviceaccount={space.name}:visitor"
        )
        home.kubectl("rollout", "status", "deployment/page-ui", "--timeout=180s")
        forward = ["kubectl", "-n", "tests", "port-forward", "service/page-ui", ":80"]
        with subprocess.Popen(forward, stdout=subprocess.PIPE, text=True) as tunnel:
            try:
                address = re.search(r"127\.0\.0\.1:\d+", tunnel.stdout.readline())[0]
                yield f"http://{address}/", space.kubectl("create", "token", "visitor").stdout.strip()
            finally:
                tunnel.terminate()
    finally:
        home.kubectl("delete", "--wait=false", "--ignore-not-found", "-f", "-", input=manifests)
        space.kubectl("delete", "--ignore-not-found", "serviceaccount,rolebinding", "visitor")


def test_in_the_cluster_each_visitor_has_the_rights_of_their_own_token(browser, in_cluster, space):
    address, token = in_cluster
    space.dag("d", [task("a", {})])
    eventually(lambda: space.status("d", "dags"))
    with visit(browser, address) as page:
        page.get_by_label("Token").fill("not-a-token")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("does not accept your credentials")
        page.get_by_label("Token").fill(token)
        press(page, "Sign in")
        page.get_by_role("switch", name="Schedule d").click()
        expect(page.get_by_role("alert")).to_contain_text(f'serviceaccount:{space.name}:visitor" cannot patch')
        follow(page, "Variables")
        expect(page.get_by_role("alert")).to_contain_text('cannot get resource "secrets"')
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
    assert "suspend" not in space.get("dags", "d")["spec"]

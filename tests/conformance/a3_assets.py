"""Outlets, their events and inlets, as one run sees them."""

from airflow.sdk import DAG, Asset, Metadata, task

orders = Asset("s3://shop/orders/", extra={"team": "sales"})
named = Asset(name="refunds", uri="file:///data/refunds.csv")

with DAG("a3_assets"):

    @task(outlets=[orders])
    def by_context(outlet_events=None, outlets=None):
        outlet_events[orders].extra = {"rows": 3}
        return [outlet_events[orders].extra, [[each.name, each.uri, each.extra] for each in outlets]]

    @task(outlets=[named])
    def by_yield():
        yield Metadata(named, {"rows": 1})
        return "done"

    @task
    def triggers(triggering_asset_events=None):
        return [len(triggering_asset_events), list(triggering_asset_events[orders])]

    by_context() >> by_yield() >> triggers()

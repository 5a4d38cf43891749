def export_path(folder, table, ds, ti):
    """Where the day's export of a table belongs. `ds` and `ti` come from the task's context."""
    ti.xcom_push(key="table", value=table)
    return f"{folder}/{table}/{ds}.parquet"

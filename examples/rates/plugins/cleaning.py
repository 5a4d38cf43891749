from pathlib import Path


def clean_rates(source, folder):
    """Write the complete, distinct rows to the folder, and return how many there are."""
    import pandas  # here, so that deploying the DAG does not need it

    rates = pandas.read_csv(source).dropna()
    rates["currency"] = rates["currency"].str.strip().str.upper()
    rates = rates.drop_duplicates().sort_values("currency")
    Path(folder).mkdir(parents=True, exist_ok=True)
    rates.to_csv(Path(folder, "rates.csv"), index=False)
    return len(rates)

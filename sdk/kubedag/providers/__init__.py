"""What real Airflow provider packages need from their host: connections, hooks, triggers and settings."""

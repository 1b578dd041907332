"""The jobs that join the database to the mathematics."""

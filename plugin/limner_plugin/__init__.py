"""What faces a trainer or a person: adapters, data, the server, the dashboard and the command line."""

"""An admin's pages for connections, and a list's page for its database sources."""

"""What the services' event stores share: conflicts, repeated requests, leases and paging."""

# Laid over compose.yml while the archive is a volume or a folder.

x-enclosed: &enclosed
  dns: [127.0.0.1]

services:
  elgrande: *enclosed
  lotr: *enclosed
  admin: *enclosed

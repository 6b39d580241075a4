# Laid over compose.yml while the archive is a bucket. Those who use it get its keys, and can reach outside.

x-reaching: &reaching
  networks: [services, log, outside]
  environment:
    TABLESTREAM_ARCHIVE_URL:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_ENDPOINT_URL:
    AWS_ALLOW_HTTP:
    GOOGLE_SERVICE_ACCOUNT_KEY:
    AZURE_STORAGE_ACCOUNT_NAME:
    AZURE_STORAGE_ACCOUNT_KEY:

services:
  elgrande: *reaching
  lotr: *reaching
  admin: *reaching

networks:
  outside: {}

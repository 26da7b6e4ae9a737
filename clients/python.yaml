# Settings for openapi-python-client, which sends a file only under this content type.
content_type_overrides:
  text/calendar: application/octet-stream

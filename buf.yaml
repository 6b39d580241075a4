version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # Every title's service takes the same requests, so that one client drives them all.
    - RPC_REQUEST_RESPONSE_UNIQUE
    # A region or a card is explained by its name and the catalogue.
    - COMMENT_ENUM_VALUE
    - COMMENT_ONEOF
  ignore_only:
    # The titles' twins of these messages carry the comments.
    COMMENTS:
      - proto/tablestream/api/envelope
breaking:
  use:
    - FILE

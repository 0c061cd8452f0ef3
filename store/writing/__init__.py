"""All that changes a store's file: the spool, the publisher, deleting and merging."""

"""From whatever the user names to one `stream` of documents.

`plan` lists the `files`, tables and texts; `fields` says which part of a record is what; `groups` places each document.
"""

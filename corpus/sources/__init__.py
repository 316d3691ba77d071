"""From whatever the user names to one `stream` of documents.

`plan` lists the `files`, tables and texts; `fields` and `aliases` say which part of a record is what;
`attachments` joins records with their papers; `groups` places each document.
"""

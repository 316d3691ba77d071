"""From a file to documents or records.

`kinds` tells what a file is, and `decoding` gives its text. Tables (`tables`, `json_records`) and `markdown` are
streamed by the caller. `registry` runs the readers of `papers` and of a `bibliography` in processes, within `limits`.
"""

"""The review app and its JSON API: check who is asking, call the project, reply."""

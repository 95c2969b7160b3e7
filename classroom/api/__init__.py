"""The JSON API for rosters, assignments, injections and grades."""

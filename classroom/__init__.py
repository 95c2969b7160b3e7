"""The Django project. Importing it loads no Django, so simulator commands start quickly."""

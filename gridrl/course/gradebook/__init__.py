"""From a course site's files to grades, and back to the site."""

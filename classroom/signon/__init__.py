"""Campus sign-on by OpenID Connect, and the second factor."""

from django.contrib.auth.hashers import Argon2PasswordHasher


class ClassSizedArgon2(Argon2PasswordHasher):
    """OWASP's Argon2id parameters. Django's own take 100 MB for each student who is signing in."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

"""Sign-in settings, which the project's settings import whole."""

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["classroom.accounts.hashers.ClassSizedArgon2"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "classroom.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "classroom.accounts.forms.SignInForm",
    "reset_password": "classroom.accounts.forms.ForgotPasswordForm",
}
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[batchlab] "
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*"]
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_USERNAME_VALIDATORS = "classroom.accounts.models.NAME_VALIDATORS"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# A whole class shares one address, so the tight limits are those on each account.
ACCOUNT_RATE_LIMITS = {
    # allauth's limits on passwords would let a guesser lock the owner out: see passwords.py.
    "login": None,
    "login_failed": "10/5m/key",  # Only the second factor's codes count here.
    "sign_in_from_address": "3000/m/ip",
    "sign_in_in_known_browser": "30/m/key",
    "wrong_password_for_account": "10/5m/key",
    # Lower than the limit above, so that one address alone cannot lock the account.
    "wrong_password_for_account_from_address": "8/5m/key",
    "wrong_password_from_address": "1000/m/ip",
    "wrong_password_in_known_browser": "10/d/key",
    "reset_password": "300/m/ip,3/5m/key",
    "reset_password_from_key": "300/m/ip",
    "join": "3000/m/ip",
    "join_mail": "1000/h/ip,3/10m/key",
    "exam_code": "10/m/key",
    "api": "1200/m/key",
}

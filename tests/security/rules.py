"""Who may use each route. A new route must be added here, by its name or else its pattern."""

INSTRUCTOR = {"instructor"}
STAFF = INSTRUCTOR | {"assistant"}
MEMBERS = STAFF | {"student", "classmate"}
ADMINISTRATOR = {"administrator"}
TEACHERS = INSTRUCTOR | ADMINISTRATOR | {"other instructor"}
SIGNED_IN = MEMBERS | TEACHERS | {"outsider", "dropped assistant", "waiting student"}
EVERYONE = SIGNED_IN | {"visitor"}
# These want a secret that no role gives.
NOBODY = set()

_API = "api/v1/courses/<int:course_id>/"
_API_ASSIGNMENT = f"{_API}assignments/<int:assignment_id>/"

_ROUTES = [
    (
        EVERYONE,
        """health readiness javascript-catalog api_reference api_document
        join enter_code use_code invitation
        lti_keys lti_login lti_launch lti_choose lti_open lti_arrive
        account_login account_logout account_signup account_inactive
        accounts/password/reset/ account_reset_password account_reset_password_done
        account_reset_password_from_key account_reset_password_from_key_done
        account_confirm_email account_email_verification_sent
        socialaccount_login_cancelled socialaccount_login_error
        accounts/social/login/cancelled/ accounts/social/login/error/
        accounts/social/signup/ accounts/social/connections/
        start_sign_on finish_sign_on openid_connect_login openid_connect_callback
        openid_connect_logout openid_connect_logout_callback openid_connect_backchannel_logout""",
    ),
    (
        SIGNED_IN,
        """ssh_keys remove_ssh_key
        home lti_enter account_email account_change_password account_set_password
        account_reauthenticate socialaccount_connections
        mfa_index mfa_reauthenticate mfa_activate_totp mfa_generate_recovery_codes""",
    ),
    # Steps of a sign-in or of a second factor that none of these people has begun.
    (
        NOBODY,
        """account_confirm_login_code account_request_reauthentication_code
        account_confirm_reauthentication_code socialaccount_signup mfa_authenticate
        mfa_deactivate_totp mfa_view_recovery_codes mfa_download_recovery_codes""",
    ),
    (NOBODY, "metrics demo_sign_in"),
    (TEACHERS, "new_course"),
    (INSTRUCTOR, "material remove_material"),
    (EVERYONE, "certificate"),
    (MEMBERS, "hand_in passing"),
    (STAFF, f"marking_queue mark_hand_in similar_pairs similar_pair passed_csv {_API}passed/"),
    (INSTRUCTOR, "passing_rule remove_passing_rule withdraw_certificate"),
    (MEMBERS, "ending timetable"),
    (STAFF, f"path_file helped_in_course {_API}own-exercises/"),
    (INSTRUCTOR, f"{_API}path/"),
    (INSTRUCTOR, "follow_path arrange new_unit edit_unit delete_unit prerequisites teaching_notes"),
    (STAFF | {"student"}, "lab_files lab_transcript"),
    (MEMBERS, "course lab assignment my_grade hint ask_for_help leaderboard start finish"),
    (
        STAFF,
        f"""watch replay replay_steps live live_assignment inject withdraw_injection helped
        gradebook export_grades grades_csv jobs_csv student_work grant_attempt extend audit_trail
        catalogue exercise_manual try_exercise export_exercise people person decide_claims slips
        api_tokens revoke_token
        {_API}roster/ {_API}exercises/ {_API}assignments/ {_API}grades/ {_API}site/
        {_API_ASSIGNMENT}injections/ {_API_ASSIGNMENT}grades/
        {_API_ASSIGNMENT}injections/<int:injection_id>/
        {_API_ASSIGNMENT}grades/<int:student_id>/""",
    ),
    (STAFF | {"other instructor"}, "api/v1/courses/"),
    (
        INSTRUCTOR,
        f"""course_settings archive_course copy_course sandbox_cluster
        assign edit_assignment delete_assignment choose_version regrade
        new_exercise import_exercise edit_exercise rename_exercise delete_exercise copy_exercise
        choose_people set_status add_to_section remove_section merge_people blank_slips
        import_roster confirm_import join_links revoke_link
        studies study study_report study_table delete_study lti_course lti_sync lti_unlink
        {_API}roster/<int:person_id>/ {_API_ASSIGNMENT}""",
    ),
    (
        ADMINISTRATOR,
        """site_people revoke_invitation status admin
        lti_platforms lti_platform lti_remove_platform""",
    ),
]
RULES = {name: audience for audience, names in _ROUTES for name in names.split()}

# Where fewer may change things than may look.
WRITERS = {"person": INSTRUCTOR, f"{_API}roster/": INSTRUCTOR, f"{_API}assignments/": INSTRUCTOR}
WRITERS[f"{_API}own-exercises/"] = INSTRUCTOR

# They do not act on the session's cookie, or check a signed message instead.
WITHOUT_CSRF_TOKEN = {
    *("lti_login", "lti_launch", "lti_choose", "lti_open", "openid_connect_backchannel_logout"),
    *(name for name in RULES if name.startswith("api/v1/")),
}
FRAMEABLE = {"lti_login", "lti_launch", "lti_choose", "lti_open"}

# The lab's socket. Watchers read; only the lab's owner changes it.
OWNER = {"student"}
WATCHERS = OWNER | STAFF
MESSAGES = {"hello", "input", "query", "panels", "ping", "pong"}
INPUTS = {
    "line": (OWNER, {"text": "true"}),
    "key": (OWNER, {"data": "q"}),
    "interrupt": (OWNER, {}),
    "suspend": (OWNER, {}),
    "end_of_input": (OWNER, {}),
    "resize": (OWNER, {"columns": 90, "rows": 30}),
    "advance_to": (OWNER, {"time": 1}),
    "skip_to_job_event": (OWNER, {}),
    "skip_until_done": (OWNER, {}),
    "save_file": (OWNER, {"path": "file", "content": ""}),
    "answer": (OWNER, {"name": "first", "value": "1"}),
    "start_command": (OWNER, {"id": 1, "line": "cat"}),
    "feed_command": (OWNER, {"id": 1}),
    "hang_up": (OWNER, {"id": 1}),
    "change_files": (OWNER, {"changes": [{"type": "create", "path": "file"}]}),
    "speed": (OWNER, {"speed": 0}),
    "rewind": (OWNER, {"step": 1}),
    "reset": (OWNER, {}),
    # The server's own.
    "resume": (NOBODY, {}),
    "restock": (NOBODY, {"key": "a"}),
    "results": (NOBODY, {"answers": {}}),
    "inject": (NOBODY, {"id": 1, "injection": {"kind": "burst"}}),
}
QUERIES = {
    "complete": (WATCHERS, {"line": "ec"}),
    "history": (WATCHERS, {}),
    "status": (WATCHERS, {}),
    "peek_command": (WATCHERS, {"id": 1}),
    "look": (WATCHERS, {"path": "file"}),
    "real_path": (WATCHERS, {"path": "file"}),
    "list_folder": (WATCHERS, {"path": "."}),
    "read_part": (WATCHERS, {"path": "file", "offset": 0, "size": 1}),
    "read_file": (WATCHERS, {"path": "file"}),
    "list_files": (WATCHERS, {}),
    "pack_home": (WATCHERS, {}),
    "why_waiting": (WATCHERS, {"job": 1}),
    "diagnose": (WATCHERS, {"job": 1}),
    "lint_script": (WATCHERS, {"text": ""}),
    "runs": (WATCHERS, {}),
    "run": (WATCHERS, {"run": 1}),
    "commands": (WATCHERS, {}),
    "what_if": (WATCHERS, {"step": 1, "line": "true"}),
}

"""What the headings of a roster mean, in English and as LMSs and registrars translate them."""

import re
from dataclasses import dataclass

from classroom.lib.folding import fold

# For each field, the headings that name it, the most telling first.
_HEADINGS = {
    "email": """student email, student email address, email address, email, e mail adresse,
        emailadres, mail, mail address, mailadresse, primary email, preferred email, campus email,
        university email, school email, institutional email, email id, your email,
        your email address, courriel, adresse de courriel, adresse email, correo,
        correo electronico, direccion de correo, indirizzo email, endereco de email, adres e mail,
        e post, e postadress, e postadresse, sahkopostiosoite, e posta adresi, e mailova adresa,
        адрес электронной почты, электронная почта, 电子邮件地址, 电子邮件, 邮箱, メールアドレス,
        이메일, 이메일 주소""",
    "login": """sis login id, sis anmelde id, login id, login, username, user login, login name,
        netid, campus username, benutzername, nutzername, anmeldename, kennung, benutzerkennung,
        nutzerkennung, account, uni id, gebruikersnaam, nom d utilisateur, nombre de usuario,
        nome utente, nome de usuario, nazwa użytkownika, anvandarnamn, логин, 用户名, ユーザ名""",
    "student_id": """sis user id, sis benutzer id, orgdefinedid, student id, student id number,
        student number, student no, sid, id number, matrikelnummer, matrikelnr, matrikel, matr nr,
        mtknr, id nummer, matriculation number, emplid, banner id, sis id, studentnummer,
        numero d identification, numero de id, numero etudiant, codice identificativo, matricola,
        matricula, numero de identificacao, numer id, nr albumu, индивидуальный номер, 学号,
        学籍番号, idナンバー, 학번, id, campus id""",
    "user_id": "user id, uid",
    "first_name": """first name, given name, given names, forename, first, vorname, vornamen,
        student first name, preferred first name, prenom, voornaam, nombre, nome, imie, fornamn,
        fornavn, etunimi, ad, krestni jmeno, jmeno, имя, 名""",
    "last_name": """last name, surname, family name, last, nachname, familienname,
        student last name, nom de famille, achternaam, apellidos, apellido s, apellido, cognome,
        sobrenome, apelido, nazwisko, efternamn, efternavn, etternavn, sukunimi, soyad, prijmeni,
        фамилия, 姓""",
    "name": """student name, full name, name, student, your name, your full name, what is your name,
        what is your full name, display name, participant, first name surname, first name last name,
        last name first name, vollstandiger name, vorname nachname, nachname vorname, name vorname,
        teilnehmer, teilnehmer in, nom, naam, nom complet, nombre completo, nome completo, фио,
        姓名, 氏名, 이름""",
    "section": """section, sections, section name, class section, groups, group, gruppen, gruppe,
        ubungsgruppe, abschnitt, groupes, groupe, grupos, grupo, gruppi, groepen, grupy, группы""",
    "role": "role, roles, course role, user role, rolle, rollen, rol",
    "status": "registration status, enrollment status, enrolment status, status, status note",
    "reference": "batchlab id",
}
_EMAIL_WORD = re.compile(r"\be-?mail", re.IGNORECASE)
# Canvas's, Blackboard's and Brightspace's.
_GRADE_ITEM = re.compile(r".+ \(\d+\)|.+\|\d+|.+ Points Grade( <.*>)?")


_MEANINGS = {
    fold(heading): (field, rank)
    for field, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(","))
}


@dataclass
class Header:
    headings: list[str]
    columns: dict[str, int]

    @property
    def ignored(self) -> list[str]:
        used = self.columns.values()
        return [name for index, name in enumerate(self.headings) if name and index not in used]

    @property
    def grade_columns(self) -> list[str]:
        """Headings by which an LMS finds its own columns again."""
        return [heading for heading in self.ignored if _GRADE_ITEM.fullmatch(heading)]

    def cells(self, row: list[str]) -> dict[str, str]:
        return {field: row[at] if at < len(row) else "" for field, at in self.columns.items()}


def read_header(row: list[str]) -> Header:
    """The columns that `row` would name if it were the header."""
    known = [
        (*_MEANINGS[key], at) for at, cell in enumerate(row) if (key := fold(cell)) in _MEANINGS
    ]
    columns = {field: at for field, _, at in sorted(known, reverse=True)}
    keys = [fold(cell) for cell in row]
    if "id" in keys and {"sisloginid", "sisuserid", "sisanmeldeid", "sisbenutzerid"} & set(keys):
        columns["canvas_id"] = keys.index("id")
        if columns.get("student_id") == columns["canvas_id"]:
            del columns["student_id"]
    if "user_id" in columns:
        columns.setdefault("student_id" if "login" in columns else "login", columns.pop("user_id"))
    # German lists have "Name" and "Vorname".
    bare_name = "name" in columns and keys[columns["name"]] in ("name", "nom", "naam")
    if bare_name and "first_name" in columns and "last_name" not in columns:
        columns["last_name"] = columns.pop("name")
    return Header(row, columns)


def mentions_email(heading: str) -> bool:
    return bool(_EMAIL_WORD.search(heading))

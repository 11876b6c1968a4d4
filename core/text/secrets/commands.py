"""Passwords that are known by their place in a command line or in a file of credentials."""

import re
from collections.abc import Iterator

from core.text.secrets import Span
from core.text.secrets.values import Look, Value, value_at

_COMMAND_REACH = 300
# For each option, the programs in which it takes a password. In others, `-p` is a port or a path.
_OPTIONS = {
    r"-p": r"mysql\w*|mariadb[\w-]*",
    r"-p ?": r"sshpass|7z[az]?|unrar|rar",
    r"-p ": r"mongo\w*|login|security|useradd|influx|cqlsh|xfreerdp",
    r"-P ?": r"sqlcmd|bcp|isql|zip|unzip|ipmitool|mosquitto_\w+",
    r"-[PN] ": r"ssh-keygen",
    r"-a ": r"redis-cli",
    r"-w ": r"ldap\w+|security",
    r"-k ": r"openssl",
    r"(?:-u|--user)[ =]?[\"']?[\w.@-]{0,60}:": r"curl",
    r"(?:-a|--auth) [\w.@-]{1,60}:": r"https?",
    r"-u [\w.@-]{1,60},": r"lftp",
    r"-U ?[\w.\\/-]{1,60}%": r"smbclient|rpcclient",
}
# A `-p` after a user's name is a password in any program.
_AFTER_USER = re.compile(r" (?:-[uU] ?|--user(?:name)?[ =])[\w.@-]{1,60} \Z")
# What stands right before a password, under a hint that spares most texts the search.
_PLACES = {
    "pass:": r"(?<= )pass:(?=\S)",
    "identified": r"identified (?:with \w{1,40} )?by ",
    "chpasswd": r"echo [\"']?\w{1,32}:(?=\S{1,100} ?\| ?(?:sudo )?chpasswd)",
    "|": r"echo (?:-n )?(?=\S{1,100} ?\| ?(?:sudo -s|[^\n|]{0,100}--(?:password-)?stdin))",
    "htpasswd": r"htpasswd -\w{0,3}b\w{0,3} (?:\S{1,100} ){2}",
    "sqlplus": r"sqlplus \w{1,30}/",
    "securestring": r"convertto-securestring (?:-string )?",
    "/user:": r"/user:\S{1,60} ",
    "/p:": r"freerdp [^\n]{0,200}/p:",
    ".login(": r"\.login\([^,()\n]{1,60}, ?(?=[\"'])",
    "getconnection": r"getconnection\((?:[^,()\n]{1,200}, ?){2}(?=[\"'])",
    "wifi": r"wifi\.begin\([^,()\n]{1,60}, ?(?=\")|wifi:[^\n]{0,100};p:",
    "credential": r"credentials?\([^,()\n]{1,60}, ?(?=[\"'])",
    "wpa_": r"wpa_passphrase \S{1,40} ",
    "auth": r"auth ?[=(] ?\(?[\"'][^,()\n]{1,60}, ?(?=[\"'])",
    # A line of .pgpass.
    ":": r"(?<![!-~])[\w.*-]{1,100}:(?:\d{4,5}|\*):[a-z_*][\w-]{0,60}:[a-z_*][\w-]{0,60}:",
}


def find(text: str) -> Iterator[Span]:
    lowered = text.lower()
    places = (place for hint, place in _PLACES.items() if hint in lowered)
    starts = [found.end() for place in places for found in re.finditer(place, text, re.IGNORECASE | re.ASCII)]
    for start in starts:
        if (value := value_at(text, start)).look >= (
            Look.WORD if value.quoted or text[start - 1] != " " else Look.NUMBER
        ):
            yield value.start, value.end
    for dash in re.finditer(r" (?:-[pPNawkuU]|--(?:user|auth))", text):
        if span := _option_value(text, dash.start()):
            yield span


def _option_value(text: str, start: int) -> Span | None:
    command = text[max(0, start - _COMMAND_REACH) : start + 1]
    for option, programs in _OPTIONS.items():
        if not (found := re.compile(f" {option}").match(text, start)):
            continue
        value = value_at(text, found.end())
        if value.look < Look.WORD or re.fullmatch(r"[\d.]+:[\d:]+(?:/\w+)?", value.text):
            continue
        is_known = re.search(rf"(?<![\w-])(?:{programs}) (?:(?![|;&])[ -~]|\\\r?\n)*\Z", command, re.ASCII)
        if is_known and (value.look > Look.WORD or value.quoted or not found[0].endswith(" ")):
            return value.start, value.end
        if found[0].lower().startswith(" -p") and _is_no_name(value) and _AFTER_USER.search(command):
            return value.start, value.end
    return None


def _is_no_name(value: Value) -> bool:
    """Whether it is unlike a port, and unlike the name of a database or a project."""
    return value.look >= Look.PASSWORD or (value.look == Look.NAME and value.text.isalnum())

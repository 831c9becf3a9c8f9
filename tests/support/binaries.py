"""What programs and libraries export and need."""

import re
import subprocess


def output_of(*command, **options):
    """For a command that must succeed, and needs no job."""
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def exports(library, pattern=r"\w+"):
    """The names that match, without their versions."""
    names = re.findall(r"^\w+ [^A] ([^@\n]+)", output_of("nm", "-D", "--defined-only", library), re.MULTILINE)
    return {name for name in names if re.fullmatch(pattern, name)}


def needed(binary):
    return re.findall(r"^ +NEEDED +(\S+)", output_of("objdump", "-p", binary), re.MULTILINE)


def loaded_with(binary, pattern):
    """The path of the library whose name starts with `pattern`, or None."""
    found = re.search(rf"\t(?:{pattern})\S* => (\S+)", output_of("ldd", binary))
    return found and found[1]

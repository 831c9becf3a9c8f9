"""The machines that simulated_pmu.c plays, as their sysfs describes them."""
from pathlib import Path

from support.job import BUILD, PRELOAD, mpirun, program

CORE_FORMAT = {
    "format/event": "config:0-7,32-35",
    "format/umask": "config:8-15",
    "format/edge": "config:18",
    "format/offcore_rsp": "config1:0-63",
    "format/filter": "config2:0-7",
}
UNCORE_FORMAT = {"format/event": "config:0-7", "format/umask": "config:8-15", "cpumask": "0,2"}
MEMORY = {
    **UNCORE_FORMAT,
    "events/cas_count_read": "event=0x04,umask=0x03",
    "events/cas_count_read.unit": "MiB",
    "events/cas_count_read.scale": "6.103515625e-5",
}
SERVER = {
    "cpu": {
        "type": "4",
        **CORE_FORMAT,
        "events/cpu-cycles": "event=0x3c",
        "events/load": "event=0xcd,umask=?",
    },
    "power": {
        "type": "11",
        **UNCORE_FORMAT,
        "events/energy-pkg": "event=0x02",
        "events/energy-pkg.unit": "Joules",
        "events/energy-pkg.scale": "2.3283064365386962890625e-10",
    },
    "uncore_imc_0": {"type": "12", **MEMORY},
    "uncore_imc_1": {"type": "13", **MEMORY},
}
WITH_SLOTS = {
    **SERVER,
    "cpu": {**SERVER["cpu"], "events/slots": "event=0x00,umask=0x4", "events/topdown-retiring": "event=0x00,umask=0x80"},
}
HYBRID = {
    "cpu_core": {"type": "4", "cpus": "0", **CORE_FORMAT},
    "cpu_atom": {"type": "10", "cpus": "1", **CORE_FORMAT},
}


def simulate(directory: Path, pmus: dict[str, dict[str, str]], sockets: int = 2) -> dict[str, str]:
    """The environment for a machine with these PMUs, and CPUs 0 and 2 in different sockets."""
    files = {
        f"sys/bus/event_source/devices/{pmu}/{name}": text
        for pmu, own in {"software": {"type": "1"}, **pmus}.items()
        for name, text in own.items()
    }
    files |= {
        f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id": str(cpu // 2 % sockets)
        for cpu in range(4)
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text + "\n")
    return {
        "LD_PRELOAD": str(BUILD / "tests/counters/libsimulated_pmu.so"),
        "SIMULATED_SYSFS": str(directory),
        **({"SIMULATED_HYBRID": "1"} if "cpu_atom" in pmus else {}),
    }


def play_cpu(directory: Path, cpu: str) -> None:
    """Gives a simulated machine's CPU that ID. An Arm one ends with its revision."""
    first, second, third = cpu.split("-")
    if third.startswith("r"):
        fields = {"CPU implementer": first, "CPU part": second, "CPU variant": third[1], "CPU revision": third[3]}
    else:
        fields = {"vendor_id": first, "cpu family": second, "model": str(int(third, 16))}
    (directory / "proc").mkdir(parents=True, exist_ok=True)
    (directory / "proc/cpuinfo").write_text("".join(f"{name}\t: {value}\n" for name, value in fields.items()))


def trace_on(job, pmus, config, scenario, ranks=1, before=(), sockets=2, name="planted", more=None):
    machine = {**simulate(job.directory / "machine", pmus, sockets), **(more or {})}
    job.configure(config)
    variables = [f"LD_PRELOAD={PRELOAD} {machine.pop('LD_PRELOAD')}", *map("=".join, machine.items())]
    return job.trace(mpirun(ranks, *before, "env", *variables, program(name), *scenario.split()))

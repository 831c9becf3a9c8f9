"""A real Slurm with two nodes. It has a loopback network of its own, and no process of it outlasts `close`."""

import socket
import subprocess

from .job import wait_for
from .namespaces import Namespaces, require

CONFIG = """
ClusterName=played
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}
SlurmdSpoolDir={state}/%n
SlurmctldPidFile={state}/controller.pid
SlurmdPidFile={state}/%n.pid
SlurmctldLogFile={state}/controller.log
SlurmdLogFile={state}/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
KillWait=2
NodeName=node[1-2] NodeHostname={host} NodeAddr=127.0.0.1 Port=[7001-7002] CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, state):
        require("slurmctld", "slurmd", "srun", "munged", "ip")
        self.config = state / "slurm.conf"
        self.config.write_text(CONFIG.format(host=socket.gethostname().split(".")[0], state=state))
        # The resolver offers no IPv4 to a host that has only 127.0.0.1.
        self.namespaces = Namespaces(["net"], [], f"""
            ip link set lo up; ip address add 127.0.0.2/8 dev lo
            cd {state}; mkdir node1 node2; export SLURM_CONF={self.config}
            mungekey --create --keyfile munge.key
            munged --force --key-file {state}/munge.key --socket {state}/munge.socket --pid-file {state}/munge.pid \\
                --log-file {state}/munge.log --seed-file {state}/munge.seed
            slurmctld; slurmd -N node1; slurmd -N node2""")
        assert self.namespaces.has_started
        wait_for(lambda: self.ask("sinfo", "--noheader", "--format=%D %t") == "2 idle\n", pause=0.1)

    def command(self, directory, *words):
        return self.namespaces.command(directory, f"SLURM_CONF={self.config}", *words)

    def ask(self, *words):
        return subprocess.run(self.command("/", *words), capture_output=True, text=True).stdout

    def close(self):
        self.namespaces.close()

"""Runs a firmware inside Renode, for `tickprof run`.

Renode's Monitor runs this with its IronPython 2.7, so types stand in comments, and files go through
.NET. decoder/input/emulator.cpp writes the job and reads the results, in the folder where Renode
was started.
"""

import sys

import clr
from Antmicro.Renode.Core import EmulationManager
from Antmicro.Renode.Core.Extensions import FileLoaderExtensions
from Antmicro.Renode.Extensions.Utilities import UartFileBackendExtensions
from Antmicro.Renode.Peripherals.CPU import Arm, CortexM
from Antmicro.Renode.Peripherals.IRQControllers import NVIC
from Antmicro.Renode.Peripherals.UART import IUART, SemihostingUart
from Antmicro.Renode.PlatformDescription.UserInterface import PlatformDescriptionMachineExtensions
from System import AppDomain, BitConverter, Environment, UInt64
from System.Diagnostics import Stopwatch
from System.IO import Directory, File, Path
from System.Threading import ManualResetEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

for extensions in (FileLoaderExtensions, PlatformDescriptionMachineExtensions,
                   UartFileBackendExtensions):
    clr.ImportExtensions(extensions)

MONITOR = globals()["monitor"]
FOLDER = MONITOR.GetVariable("$CWD")  # type: str
sys.path.append(FOLDER)
import platform_text  # noqa: E402

DWT_ADDRESS = 0xE0001000
LOG_COMPLETE, REFUSED, TIME_UP = 10, 11, 12  # Renode's own is 0 even after an error.


def here(name):
    # type: (str) -> Any
    return Path.Combine(FOLDER, name)


def find_root():
    # type: () -> Any
    """The folder of Renode's own `platforms`, which conda's Renode does not know itself."""
    folder = AppDomain.CurrentDomain.BaseDirectory
    while folder:
        for root in (folder, Path.Combine(folder, "share", "renode-cli")):
            if Directory.Exists(Path.Combine(root, "platforms")):
                return root
        folder = Path.GetDirectoryName(folder)
    return FOLDER


def find_platform(name, folders):
    # type: (str, list[str]) -> Any
    for folder in folders:
        if File.Exists(Path.Combine(folder, name)):
            return Path.GetFullPath(Path.Combine(folder, name))
    raise ValueError("there is no platform file %s\nIt is not in %s." % (name, ", ".join(folders)))


def copy_offline(path, root, copies):
    # type: (str, str, dict[str, str]) -> str
    """Copies a platform file, and those that it uses, without what Renode would download."""
    if path in copies:
        return copies[path]
    copies[path] = "./%d-%s" % (len(copies), Path.GetFileName(path))
    folder = Path.GetDirectoryName(path)

    def copy_used(name):
        # type: (str) -> str
        return copy_offline(find_platform(name, [folder, root]), root, copies)

    try:
        text = platform_text.offline(File.ReadAllText(path), folder, copy_used)
    except platform_text.Download as address:
        raise ValueError("%s makes Renode download %s\nDownload that yourself, and name the file "
                         "in a copy of the platform." % (path, address.args[0]))
    File.WriteAllText(here(copies[path]), text)
    return copies[path]


def all_of(machine, kind):
    # type: (Any, Any) -> list[Any]
    return list(machine.GetPeripheralsOfType(clr.GetClrType(kind)))


def add_cycle_counter(machine):
    # type: (Any) -> None
    """Few platforms have a DWT. With this one, a cycle is a tick of SysTick and an instruction."""
    cores = all_of(machine, CortexM)
    if cores and machine.SystemBus.WhatIsAt(DWT_ADDRESS, cores[0]) is None:
        rate = all_of(machine, NVIC)[0].Frequency
        machine.LoadPlatformDescriptionFromString(
            "tickprofDwt: Miscellaneous.DWT @ sysbus %d { frequency: %d }" % (DWT_ADDRESS, rate))
        for core in cores:
            core.PerformanceInMips = max(1, (rate + 500000) // 1000000)


def keep_uarts(machine, prefix):
    # type: (Any, str) -> None
    if not all_of(machine, SemihostingUart):
        for core in all_of(machine, Arm)[:1]:
            machine.LoadPlatformDescriptionFromString(
                "semihosting: UART.SemihostingUart @ " + machine.GetLocalName(core))
    for uart in all_of(machine, IUART):
        uart.CreateFileBackend(prefix + " of " + machine.GetLocalName(uart), True)


def save_buffer(machine, address, size, magic):
    # type: (Any, int, int, int) -> bool
    """Returns whether it holds a log yet."""
    data = machine.SystemBus.ReadBytes(UInt64(address), size, True)
    if not any(BitConverter.ToUInt32(data, at) == magic for at in range(0, size - 3, 4)):
        return False
    File.WriteAllBytes(here("buffer"), data)
    return True


def run(job):
    # type: (dict[str, str]) -> int
    root = find_root()
    platform = find_platform(job["platform"], [job["folder"], root] + [
        Path.Combine(root, "platforms", kind) for kind in ("cpus", "boards")])
    Directory.SetCurrentDirectory(root)  # Platforms name their Python peripherals from there.
    MONITOR.Parse("logLevel 3")
    MONITOR.Parse("mach create")
    machine = MONITOR.Machine
    machine.LoadPlatformDescription(here(copy_offline(platform, root, {})))
    if not list(machine.SystemBus.GetCPUs()):
        raise ValueError("%s describes no processor\nIt needs a CPU, or a `using` of a file with "
                         "one, and lines that end in LF or CRLF." % platform)
    add_cycle_counter(machine)
    keep_uarts(machine, job["uart"])
    machine.SystemBus.LoadELF(job["firmware"])
    if job["vectors"]:
        for core in all_of(machine, CortexM):
            core.VectorTableOffset = int(job["vectors"])

    buffer = [int(number) for number in job["buffer"].split()]
    stopped = ManualResetEvent(False)

    def at_end(_core, _address):
        # type: (Any, int) -> None
        if not stopped.WaitOne(0) and save_buffer(machine, *buffer):
            stopped.Set()

    for core in machine.SystemBus.GetCPUs():
        for address in job["ends"].split():
            core.AddHook(int(address), at_end)

    # The counter, read at the end of a quantum, can lag by that quantum. Shorter ones run slower.
    MONITOR.Parse('emulation SetGlobalQuantum "0.00001"')
    emulation = EmulationManager.Instance.CurrentEmulation
    emulation.MasterTimeSource.AdvanceImmediately = True
    clock = Stopwatch.StartNew()
    while not 0 < float(job["seconds"]) <= clock.Elapsed.TotalSeconds:
        emulation.StartAll()
        stopped.WaitOne(250)
        emulation.PauseAll()
        if stopped.WaitOne(0):
            return LOG_COMPLETE
        if buffer:  # Each time, since Ctrl-C ends Renode at once.
            save_buffer(machine, *buffer)
    return TIME_UP


def main():
    # type: () -> None
    words = File.ReadAllText(here("job")).split("\0")
    try:
        status = run(dict(zip(words[::2], words[1::2])))
    except Exception as error:
        File.WriteAllText(here("refusal"), error.args[0] if error.args else repr(error))
        status = REFUSED
    Environment.Exit(status)


main()

// Preloaded into any gdb, this refuses to write vector registers, as Linux does to gdb 13 on a processor with AMX.

#include <cerrno>
#include <dlfcn.h>
#include <elf.h>
#include <linux/ptrace.h>

extern "C" long ptrace(int request, int process, long address, void* data)
{
    if (request == PTRACE_SETREGSET && static_cast<int>(address) == NT_X86_XSTATE) {
        errno = EFAULT;
        return -1;
    }
    return reinterpret_cast<decltype(&ptrace)>(dlsym(RTLD_NEXT, "ptrace"))(request, process, address, data);
}

package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forbidSockets keeps the calling thread off the network and away from the
// machine's services. Only the newest Landlock covers UDP and sockets with a
// path, and one connection to D-Bus or Docker would lead out of the sandbox.
// Pairs of stream sockets are left, since runtimes use them as pipes.
func forbidSockets() error {
	const (
		number, arch, domain, kind = 0, 4, 16, 24 // offsets in seccomp_data
		x32                        = 0x40000000   // marks a second table of calls on amd64
		kindMask                   = 0xf
		allow, deny                = 15, 16 // places in the program
	)
	native := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		native = unix.AUDIT_ARCH_AARCH64
	}
	var program []unix.SockFilter
	op := func(code uint16, k uint32) { program = append(program, unix.SockFilter{Code: code, K: k}) }
	load := func(offset uint32) { op(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, offset) }
	// jump goes to the place yes or no, where 0 is the next one.
	jump := func(test uint16, k uint32, yes, no int) {
		next := len(program) + 1
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jt: uint8(max(0, yes-next)), Jf: uint8(max(0, no-next))})
	}
	load(arch)
	jump(unix.BPF_JEQ, native, 0, deny)
	load(number)
	jump(unix.BPF_JGE, x32, deny, 0)
	jump(unix.BPF_JEQ, unix.SYS_CONNECT, deny, 0)
	jump(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, deny, 0) // which makes calls that no filter sees
	jump(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, len(program)+2, 0)
	jump(unix.BPF_JEQ, unix.SYS_SOCKET, 0, allow)
	load(domain)
	jump(unix.BPF_JEQ, unix.AF_NETLINK, allow, 0) // lists the machine's interfaces
	jump(unix.BPF_JEQ, unix.AF_UNIX, 0, deny)
	load(kind)
	op(unix.BPF_ALU|unix.BPF_AND|unix.BPF_K, kindMask)
	jump(unix.BPF_JEQ, unix.SOCK_STREAM, allow, 0)
	jump(unix.BPF_JEQ, unix.SOCK_SEQPACKET, allow, deny)
	op(unix.BPF_RET|unix.BPF_K, unix.SECCOMP_RET_ALLOW)
	op(unix.BPF_RET|unix.BPF_K, unix.SECCOMP_RET_ERRNO|uint32(unix.EACCES))

	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return errno
	}
	return nil
}

package harness

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Process is a program that a test started. It ends with the test.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	Output *SyncBuffer
	exited chan struct{}
}

// Start runs a program in a folder, without any of the FANLINE_ variables of the test's own environment.
func Start(t testing.TB, dir, program string, args ...string) *Process {
	p := &Process{groupAware{t}, exec.Command(program, args...), &SyncBuffer{}, make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, p.Output, p.Output
	p.cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "FANLINE_") })
	p.cmd.Env = append(p.cmd.Env, "TMPDIR="+dir)
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

// Signal sends a signal.
func (p *Process) Signal(s syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

// Kill sends SIGKILL and waits for the exit.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Terminate sends SIGTERM unless the process has exited, and waits for the exit.
func (p *Process) Terminate() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	<-p.exited
}

// HasExited reports whether the process has exited.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Stop sends SIGTERM and returns the exit status.
func (p *Process) Stop() int {
	p.Signal(syscall.SIGTERM)
	status, _ := p.Wait()
	return status
}

// Wait waits for the exit.
func (p *Process) Wait() (status int, output string) {
	<-p.exited
	return p.cmd.ProcessState.ExitCode(), p.Output.String()
}

// Await waits for output that matches a pattern, and returns its last group.
func (p *Process) Await(pattern string) (group string) {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	Eventually(p.t, "the output has "+pattern, func() bool {
		if match := re.FindStringSubmatch(p.Output.String()); match != nil {
			group = match[len(match)-1]
			return true
		}
		require.False(p.t, p.HasExited(), "the process exited: %s", p.Output)
		return false
	})
	return group
}

// StartFanline runs the real binary, and returns it with a node for clients to use.
func StartFanline(t testing.TB, dir string, args ...string) (*Process, *Node) {
	path, err := Binary()
	require.NoError(t, err)
	p := Start(t, dir, path, slices.Concat(args, baseFlags, []string{"--listen=127.0.0.1:0"})...)
	return p, &Node{T: groupAware{t}, URL: p.Await(`playground=(http://[\d.:]+)/`)}
}

// OutputOf returns what a program writes to its standard output.
func OutputOf(t *testing.T, cmd *exec.Cmd) string {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(t, err, "%s: %s", cmd.Path, &complaints)
	return string(output)
}

// SyncBuffer is a buffer that one goroutine may write while another reads it.
type SyncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

// Write implements io.Writer.
func (b *SyncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

// String returns what has been written so far.
func (b *SyncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// Reset forgets what has been written so far.
func (b *SyncBuffer) Reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.buf.Reset()
}

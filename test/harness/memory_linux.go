package harness

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
)

// PeakMemory returns the most bytes that the process has had in memory.
func (p *Process) PeakMemory() int {
	_, line, _ := strings.Cut(ReadText(p.t, fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)), "VmHWM:")
	var kibibytes int
	_, err := fmt.Sscan(line, &kibibytes)
	require.NoError(p.t, err)
	return kibibytes << 10
}

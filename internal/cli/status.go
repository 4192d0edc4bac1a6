package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
	"golang.org/x/time/rate"
)

// statusLine shows progress in place on a terminal, and not at all elsewhere.
type statusLine struct {
	out      io.Writer
	terminal bool
	redraw   rate.Sometimes
}

func newStatusLine(out io.Writer) *statusLine {
	file, ok := out.(*os.File)
	return &statusLine{out, ok && term.IsTerminal(int(file.Fd())), rate.Sometimes{Interval: 100 * time.Millisecond}}
}

func (s *statusLine) clear() {
	if s.terminal {
		_, _ = fmt.Fprint(s.out, "\r\x1b[K")
	}
}

func (s *statusLine) show(action, path string, rows int) {
	if s.terminal {
		s.redraw.Do(func() { _, _ = fmt.Fprintf(s.out, "\r\x1b[K%s %s: %d rows", action, path, rows) })
	}
}

// say prints a line that stays.
func (s *statusLine) say(line string) {
	s.clear()
	_, _ = fmt.Fprintln(s.out, line)
}

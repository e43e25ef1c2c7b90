package builtin

import (
	"fmt"
	"slices"
	"strings"
)

// maxOutput is how much of one stream a step keeps.
const maxOutput = 8 << 20

// capture keeps the start and the end of a stream, however long it is.
type capture struct {
	kept []byte // once it is full, its second half is a ring
	size int64
}

const half = maxOutput / 2

func (c *capture) Write(p []byte) (int, error) {
	n := min(maxOutput-len(c.kept), len(p))
	if len(c.kept)+n > maxOutput/16 { // growing by steps would leave several times as much behind
		c.kept = slices.Grow(c.kept, maxOutput-len(c.kept))
	}
	c.kept, c.size = append(c.kept, p[:n]...), c.size+int64(n)
	for rest := p[n:]; len(rest) > 0; rest = rest[n:] {
		n = copy(c.kept[half+c.size%half:], rest)
		c.size += int64(n)
	}
	return len(p), nil
}

func (c *capture) truncated() bool { return c.size > maxOutput }

func (c *capture) String() string {
	if !c.truncated() {
		return strings.ToValidUTF8(string(c.kept), "\uFFFD")
	}
	gap, oldest := fmt.Sprintf("\n[… %d bytes left out …]\n", c.size-maxOutput), half+c.size%half
	return strings.ToValidUTF8(string(c.kept[:half])+gap+string(c.kept[oldest:])+string(c.kept[half:oldest]), "\uFFFD")
}

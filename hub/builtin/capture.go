package builtin

import (
	"fmt"
	"strings"
)

// maxOutput is how much of one stream a step keeps.
const maxOutput = 8 << 20

// capture keeps the start and the end of a stream, however long it is.
type capture struct {
	head, tail []byte
	size       int64
}

func (c *capture) Write(p []byte) (int, error) {
	const half = maxOutput / 2
	c.size += int64(len(p))
	n := min(half-len(c.head), len(p))
	c.head, c.tail = append(c.head, p[:n]...), append(c.tail, p[n:]...)
	if len(c.tail) > 2*half {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-half:])]
	}
	return len(p), nil
}

func (c *capture) truncated() bool { return c.size > maxOutput }

func (c *capture) String() string {
	text := string(c.head) + string(c.tail)
	if c.truncated() {
		text = fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", c.head, c.size-maxOutput, c.tail[len(c.tail)-maxOutput/2:])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

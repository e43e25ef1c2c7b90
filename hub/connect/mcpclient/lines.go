package mcpclient

import (
	"bytes"
	"io"

	"github.com/mark3labs/mcp-go/client/transport"
)

// boundedLines gives a process's messages the limit that the library sets only over HTTP.
type boundedLines struct {
	io.Reader
	length int64 // of the line so far
}

func (b *boundedLines) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.length += int64(n); bytes.IndexByte(p[:n], '\n') >= 0 {
		b.length = int64(n - 1 - bytes.LastIndexByte(p[:n], '\n'))
	}
	if b.length > transport.DefaultMaxMessageBytes {
		return 0, transport.ErrMessageTooLarge
	}
	return n, err
}

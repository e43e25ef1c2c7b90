package mcpclient

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
)

func TestEachLineIsBoundedAndNotTheirSum(t *testing.T) {
	longest := strings.Repeat("a", int(transport.DefaultMaxMessageBytes))
	for between, want := range map[string]error{"\n": nil, "": transport.ErrMessageTooLarge} {
		output := io.MultiReader(strings.NewReader(longest), strings.NewReader(between), strings.NewReader(longest))
		if _, err := io.Copy(io.Discard, &boundedLines{Reader: output}); !errors.Is(err, want) {
			t.Errorf("with %q between them: got %v, want %v", between, err, want)
		}
	}
}

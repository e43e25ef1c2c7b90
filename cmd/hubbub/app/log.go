package app

import (
	"cmp"
	"io"
	"log/slog"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/yamlfile"
)

// LogConfig is the config's `log`.
type LogConfig struct {
	Format string `yaml:"format"`
	Level  string `yaml:"level"`
}

func (c LogConfig) level() (level slog.Level, err error) {
	err = level.UnmarshalText([]byte(cmp.Or(c.Level, "info")))
	return level, err
}

func (c LogConfig) isJSON() bool { return strings.EqualFold(c.Format, "json") }

func (c LogConfig) check(at yamlfile.Place) {
	if c.Format != "" && !c.isJSON() && !strings.EqualFold(c.Format, "text") {
		at.Key("format").Faultf("%q is not a log format: use text or json", c.Format)
	}
	if _, err := c.level(); err != nil {
		at.Key("level").Faultf("%q is not a log level: use debug, info, warn or error", c.Level)
	}
}

// Logger writes to w as the config says, with its secrets masked.
func (c *Config) Logger(w io.Writer) *slog.Logger {
	level, _ := c.Log.level() // checked on loading
	masked, options := maskedLog{w, c.Masker()}, &slog.HandlerOptions{Level: level}
	if c.Log.isJSON() {
		return slog.New(slog.NewJSONHandler(masked, options))
	}
	return slog.New(slog.NewTextHandler(masked, options))
}

// maskedLog relies on slog writing each record whole.
type maskedLog struct {
	to     io.Writer
	masker *guardrails.Masker
}

func (l maskedLog) Write(record []byte) (int, error) {
	_, err := io.WriteString(l.to, l.masker.Text(string(record)))
	return len(record), err
}

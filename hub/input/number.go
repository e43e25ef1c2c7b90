package input

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxExactFloat   = 1 << 53 // from here on a float64 skips whole numbers
	maxNumberLength = 400     // room for the smallest float64, written out
)

var (
	plainNumber   = regexp.MustCompile(`^[-+]?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d{1,3})?$`)
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,_'’]\d{3})+(\.\d+)?$`)
	pointGrouped  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((\.\d{3}){2,}|(\.\d{3})+,\d+)$`)
	// Few would end a fraction in 0, and many write a thousand as 1.000.
	pointOrGroup = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d\d0$`)
	commaNumber  = regexp.MustCompile(`^([-+]?\d+),(\d+)$`)

	ungroup       = strings.NewReplacer(",", "", "_", "", "'", "", "’", "")
	ungroupPoints = strings.NewReplacer(".", "", ",", ".")

	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
		thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	tens = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

// ParseNumber reads a number as people write it: "2.5", "1,000", "1.000,5".
func ParseNumber(text string) (float64, error) {
	value, err := Spec{Type: Number}.Parse(text, Context{})
	if whole, ok := value.(int); ok {
		return float64(whole), nil
	}
	fraction, _ := value.(float64)
	return fraction, err
}

func (s Spec) readNumber(text string) (any, error) {
	exact, err := readDecimal(text)
	if err != nil {
		return nil, err
	}
	nearest, _ := exact.Float64()
	if s.Min != nil && nearest < *s.Min || s.Max != nil && nearest > *s.Max {
		return nil, fmt.Errorf("%s is out of range. Give %s.", quote(text), s.numberHint())
	}
	if exact.IsInt() {
		whole, err := strconv.Atoi(exact.Num().String())
		if err != nil {
			return nil, fmt.Errorf("%s is too large to keep exactly. Give a number of at most 18 digits.", quote(text))
		}
		return whole, nil
	}
	if kept, ok := new(big.Rat).SetString(formatFloat(nearest)); !ok || kept.Cmp(exact) != 0 {
		return nil, fmt.Errorf("%s has too many digits to keep exactly. Round it to 15 digits.", quote(text))
	}
	return nearest, nil
}

// readDecimal reads digits, or a number below a hundred in words, with no rounding.
func readDecimal(text string) (*big.Rat, error) {
	if n, ok := spelledNumber(strings.ToLower(text)); ok {
		return big.NewRat(int64(n), 1), nil
	}
	if len(text) > maxNumberLength {
		return nil, ErrWrongKind
	}
	text = strings.Replace(text, "−", "-", 1)
	switch {
	case groupedNumber.MatchString(text):
		text = ungroup.Replace(text)
	case pointGrouped.MatchString(text):
		text = ungroupPoints.Replace(text)
	case pointOrGroup.MatchString(text):
		return nil, fmt.Errorf("%s could be %s or %s. Write the one you mean.",
			quote(text), strings.TrimSuffix(strings.TrimRight(text, "0"), "."), ungroupPoints.Replace(text))
	}
	if m := commaNumber.FindStringSubmatch(text); m != nil {
		return nil, fmt.Errorf("%s could be %s.%s or two numbers. Give one number, with a point for decimals.", quote(text), m[1], m[2])
	}
	if plainNumber.MatchString(text) {
		if exact, ok := new(big.Rat).SetString(text); ok {
			return exact, nil
		}
	}
	return nil, ErrWrongKind
}

// IsSpelledNumber reports whether lower-case text is a number in words, such as "forty-two".
func IsSpelledNumber(text string) bool {
	_, is := spelledNumber(text)
	return is
}

func spelledNumber(text string) (int, bool) {
	if n := slices.Index(smallNumbers, text); n >= 0 {
		return n, true
	}
	first, second, compound := strings.Cut(strings.Replace(text, "-", " ", 1), " ")
	ten, unit := slices.Index(tens, first), slices.Index(smallNumbers[1:10], second)
	return (ten+2)*10 + unit + 1, ten >= 0 && (unit >= 0 || !compound)
}

func formatFloat(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

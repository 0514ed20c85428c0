// Package scalar writes decoded values as text, so that those from different decoders can be compared.
package scalar

import (
	"fmt"
	"strconv"
)

// Text is like [fmt.Sprint], but gives a number no exponent. One decoder makes a float64 of 4000000 and another an
// int64, and both must give the same text.
func Text(value any) string {
	if number, isFloat := value.(float64); isFloat {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

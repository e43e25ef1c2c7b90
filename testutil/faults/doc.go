// Package faults holds the fault harness, which is all tests. It gives the built
// binary tasks while it breaks everything around it, and then judges each task by
// what the job target and the platforms saw. docs/guarantees.md has the method.
package faults

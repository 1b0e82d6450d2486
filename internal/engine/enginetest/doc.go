// Package enginetest holds the one suite that every engine passes: the contract
// of engine.Conn and the fixed statements, on real servers. What differs between
// engines is data. To run one engine's share:
//
//	go test ./internal/engine/enginetest -run /postgresql
package enginetest

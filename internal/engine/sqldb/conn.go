// Package sqldb runs statements on one connection of a database/sql driver. It
// goes below [database/sql], which would send a statement again after
// [driver.ErrBadConn] and copy every value twice.
package sqldb

import (
	"context"
	"database/sql/driver"
	"fmt"
	"time"

	"sqlgate/internal/engine"
)

const (
	// grace is how long the server has to end a cancelled statement before the socket is closed.
	grace = 500 * time.Millisecond
	// goodbye is how long Close lets the driver sign off.
	goodbye = 100 * time.Millisecond
)

// DriverConn is what a driver's connection must offer.
type DriverConn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

// Conn is a driver's connection and its socket, for one goroutine at a time.
// Its methods return the driver's errors as they are, but for the context's
// error, [engine.ErrRowTooLarge] and [*PanicError], which all end the connection.
type Conn struct {
	// Driver is for calls that Conn has no method for. Make them inside [Conn.Do].
	Driver DriverConn
	// Describe says how to read each column of a result.
	Describe Describer
	// Interrupt, if set, is called in a goroutine of its own to stop a statement
	// whose context has ended. Otherwise the driver is given the context to act on.
	Interrupt func()

	socket *socket
	buf    []byte // of the current row
}

// PanicError is a panic of the driver.
type PanicError struct{ Value any }

func (e *PanicError) Error() string { return fmt.Sprint("the driver failed: ", e.Value) }

// Connect calls open, which must make its connection through the dialer, and
// closes the socket if ctx ends first.
func Connect(ctx context.Context, describe Describer, open func(*Dialer) (driver.Conn, error)) (*Conn, error) {
	dialer := new(Dialer)
	stop := context.AfterFunc(ctx, dialer.hangUp)
	var conn DriverConn
	err := catch(dialer.hangUp, func() error {
		opened, err := open(dialer)
		if err == nil {
			conn = opened.(DriverConn)
		}
		return err
	})
	if !stop() {
		if err == nil {
			dialer.hangUp()
			_ = catch(dialer.hangUp, conn.Close)
		}
		err = ctx.Err()
	}
	if err != nil {
		dialer.hangUp()
		return nil, err
	}
	return &Conn{Driver: conn, Describe: describe, socket: dialer.last.Load()}, nil
}

// catch runs f. If f panics, it calls abandon and returns a [*PanicError].
func catch(abandon func(), f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			abandon()
			err = &PanicError{v}
		}
	}()
	return f()
}

// Do runs f, which calls the driver with the context that it is given. If ctx
// ends before f returns, the statement is interrupted, the socket is closed
// within a grace period, and the result is ctx's error whatever f made of it.
// If ctx has ended already, or the connection has, f is not run.
func (c *Conn) Do(ctx context.Context, f func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.socket.dead.Load() {
		return driver.ErrBadConn
	}
	driverCtx := ctx
	if c.Interrupt != nil {
		driverCtx = context.Background()
	}
	stop := context.AfterFunc(ctx, c.cancel)
	c.socket.read = 0
	err := catch(c.Abandon, func() error { return f(driverCtx) })
	switch {
	case !stop():
		err = ctx.Err()
	case c.socket.overflowed():
		err = engine.ErrRowTooLarge
	default:
		return err
	}
	c.Abandon()
	return err
}

func (c *Conn) cancel() {
	time.AfterFunc(grace, c.Abandon)
	if c.Interrupt != nil {
		c.Interrupt()
	}
}

// Exec runs a statement whose rows, if any, are not wanted, and returns the
// driver's count of rows affected.
func (c *Conn) Exec(ctx context.Context, r Request) (affected int64, err error) {
	err = c.Do(ctx, func(ctx context.Context) error {
		result, err := r.exec(ctx, c.Driver)
		if err == nil {
			affected, err = result.RowsAffected()
		}
		return err
	})
	return affected, err
}

// Dead reports whether the socket has failed or been closed. Any goroutine may call it.
func (c *Conn) Dead() bool { return c.socket.dead.Load() }

// Quiet reports whether an idle connection is still open and has been sent nothing.
func (c *Conn) Quiet() bool { return !c.Dead() && engine.Quiet(c.socket.Conn) }

// Abandon closes the socket without a word to the server, which rolls back.
// Any goroutine may call it. Close must still be called.
func (c *Conn) Abandon() { _ = c.socket.Close() }

// Close signs off, without waiting on a stalled network.
func (c *Conn) Close() {
	defer c.Abandon()
	defer time.AfterFunc(goodbye, c.Abandon).Stop()
	_ = catch(c.Abandon, c.Driver.Close)
}

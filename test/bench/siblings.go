//go:build bench

package main

import (
	"context"
	"errors"
	"log"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// measureSiblings compares the creation of a subnet in two networks, of which one has ten times as many.
func measureSiblings(ctx context.Context, results *table) (err error) {
	const few, many = 500, 5000
	m := &management{}
	defer func() { err = errors.Join(err, m.Stop(context.WithoutCancel(ctx))) }()
	if m.Cluster, err = cluster.Start(ctx); err != nil {
		return err
	}
	if err := errors.Join(m.storeSubnets(ctx, few), m.storeSubnets(ctx, many)); err != nil {
		return err
	}
	if err := m.startGuard(ctx); err != nil {
		return err
	}
	amongFew, fewErr := m.subnetAmong(ctx, few)
	amongMany, manyErr := m.subnetAmong(ctx, many)
	if err := errors.Join(fewErr, manyErr, m.awaitRest(ctx)); err != nil {
		return err
	}
	log.Print("manager: timing the creation of subnets")
	if err := takeTurns(ctx, amongMany.ours, amongFew.ours); err != nil {
		return err
	}
	results.ratio("ASO subnet: 5,000 siblings stored / 500", amongMany.ours.time(), amongFew.ours.time(), atMost(1.5))
	return nil
}

// subnetAmong is the creation of one more subnet, with a free range, beside those of storeSubnets.
func (m *management) subnetAmong(ctx context.Context, siblings int) (pair, error) {
	const kind = "VirtualNetworksSubnet"
	return m.creationOf(ctx, fixture.ProtectedSubnets(1).In(namespaceWith(siblings)), kind, func(stored fixture.Manifest) fixture.Manifest {
		return stored.SetText(kind, "metadata.name", "another").SetText(kind, "spec.azureName", "another").SetText(kind, "spec.addressPrefix", "10.255.0.0/24")
	})
}

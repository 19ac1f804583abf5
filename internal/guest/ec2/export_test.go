package ec2

import "github.com/samber/lo"

func Actions() []string { return lo.Keys(actions) }

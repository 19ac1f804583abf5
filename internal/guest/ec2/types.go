package ec2

import (
	"fmt"
	"time"

	"github.com/samber/lo"
)

// An instanceType describes a machine that its real node need not be like.
type instanceType struct {
	Name           string   `xml:"instanceType"`
	CPUs           int      `xml:"vCpuInfo>defaultVCpus"`
	MemoryMiB      int      `xml:"memoryInfo>sizeInMiB"`
	Architecture   string   `xml:"processorInfo>supportedArchitectures>item"`
	Manufacturer   string   `xml:"processorInfo>manufacturer"`
	Hypervisor     string   `xml:"hypervisor"`
	BareMetal      bool     `xml:"bareMetal"`
	UsageClasses   []string `xml:"supportedUsageClasses>item"`
	Virtualization string   `xml:"supportedVirtualizationTypes>item"`
	Attachments    int      `xml:"ebsInfo>maximumEbsAttachments"`
	AttachmentType string   `xml:"ebsInfo>attachmentLimitType"`
	Network        network  `xml:"networkInfo"`

	// price is in dollars an hour. It only puts the types in order.
	price float64
}

type network struct {
	Interfaces     int    `xml:"maximumNetworkInterfaces"`
	Addresses      int    `xml:"ipv4AddressesPerInterface"`
	ENA            string `xml:"enaSupport"`
	Encrypted      bool   `xml:"encryptionInTransitSupported"`
	DefaultCard    int    `xml:"defaultNetworkCardIndex"`
	Card           int    `xml:"networkCards>item>networkCardIndex"`
	CardInterfaces int    `xml:"networkCards>item>maximumNetworkInterfaces"`
}

var allTypes = func() (all []instanceType) {
	for _, family := range []struct {
		name, architecture, manufacturer string
		gibPerCPU                        int
		pricePerCPU                      float64
	}{
		{"c5", "x86_64", "Intel", 2, 0.0425}, {"m5", "x86_64", "Intel", 4, 0.048}, {"r5", "x86_64", "Intel", 8, 0.063},
		{"c7g", "arm64", "AWS", 2, 0.03625}, {"m7g", "arm64", "AWS", 4, 0.0408}, {"r7g", "arm64", "AWS", 8, 0.05355},
	} {
		for _, size := range []struct {
			name                        string
			cpus, interfaces, addresses int
		}{{"large", 2, 3, 10}, {"xlarge", 4, 4, 15}, {"2xlarge", 8, 4, 15}} {
			all = append(all, instanceType{
				Name: family.name + "." + size.name, CPUs: size.cpus, MemoryMiB: size.cpus * family.gibPerCPU << 10,
				Architecture: family.architecture, Manufacturer: family.manufacturer, Hypervisor: "nitro",
				UsageClasses: []string{"on-demand", "spot"}, Virtualization: "hvm",
				Attachments: typeAttachLimit + 1, AttachmentType: "shared",
				price: float64(size.cpus) * family.pricePerCPU,
				Network: network{
					Interfaces: size.interfaces, Addresses: size.addresses, ENA: "required",
					CardInterfaces: size.interfaces,
				},
			})
		}
	}
	return all
}()

var instanceTypes = kind[instanceType]{
	param: "InstanceType", set: "instanceTypeSet", notFound: "InvalidInstanceType", noun: "instance type",
	id: func(t instanceType) string { return t.Name },
	filters: map[string]func(instanceType) []string{
		"instance-type":                         is(func(t instanceType) string { return t.Name }),
		"processor-info.supported-architecture": is(func(t instanceType) string { return t.Architecture }),
		"supported-virtualization-type":         always[instanceType]("hvm"),
	},
}

func describeTypes(r *request) (any, error) { return instanceTypes.describe(r, allTypes) }

// An offering is a type in a zone.
type offering struct {
	instanceType
	zone Zone
}

func offeringsIn(set string) kind[offering] {
	zone := is(func(o offering) string { return o.zone.Name })
	return kind[offering]{
		set: set, id: func(o offering) string { return o.zone.Name + " " + o.Name },
		filters: map[string]func(offering) []string{
			"instance-type": is(func(o offering) string { return o.Name }), "location": zone, "availability-zone": zone,
		},
	}
}

func (r *request) offerings() (all []offering) {
	named := r.list("InstanceType")
	for _, zone := range r.cloud.options.Zones {
		for _, t := range allTypes {
			if !zone.Empty && (len(named) == 0 || lo.Contains(named, t.Name)) {
				all = append(all, offering{t, zone})
			}
		}
	}
	return all
}

func describeOfferings(r *request) (any, error) {
	const locationType = "availability-zone"
	if r.text("LocationType") != locationType {
		return nil, errLacks("offerings but by %s", locationType)
	}
	return offeringsIn("instanceTypeOfferingSet").describeAs(r, r.offerings(), func(o offering) any {
		return struct {
			Type         string `xml:"instanceType"`
			Location     string `xml:"location"`
			LocationType string `xml:"locationType"`
		}{o.Name, o.zone.Name, locationType}
	})
}

func describeSpotPrices(r *request) (any, error) {
	return offeringsIn("spotPriceHistorySet").describeAs(r, r.offerings(), func(o offering) any {
		return struct {
			Type    string    `xml:"instanceType"`
			Zone    string    `xml:"availabilityZone"`
			Product string    `xml:"productDescription"`
			Price   string    `xml:"spotPrice"`
			Time    time.Time `xml:"timestamp"`
		}{o.Name, o.zone.Name, "Linux/UNIX", fmt.Sprintf("%f", o.price/2), longAgo}
	})
}

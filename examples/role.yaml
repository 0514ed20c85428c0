# A network interface in a team's group, on a subnet of the platform's network.
apiVersion: network.azure.com/v1api20240301
kind: NetworkInterface
metadata:
  name: appliance
spec:
  owner:
    armId: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/shop
  location: swedencentral
  ipConfigurations:
  - name: first
    subnet:
      reference:
        armId: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/platform/providers/Microsoft.Network/virtualNetworks/hub/subnets/shop

// Starts the service and the site that the tests share, and tells the workers where they are.
import { Service } from "./service.js";
import { startSite } from "./site.js";

export default async function setup() {
  const service = new Service();
  await service.start().catch(async (error) => {
    await service.remove();
    throw error;
  });
  const site = await startSite();
  process.env.TEST_SERVICE_URL = service.url;
  process.env.TEST_SITE_URL = site.url;
  return async () => {
    site.close();
    await service.remove();
  };
}
